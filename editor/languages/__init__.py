"""Every language that has a record. Any other that Pygments knows gets the record's defaults."""

from lacuna.languages import go, java, javascript, lexed, python, rust
from lacuna.languages.record import PROSE as PROSE
from lacuna.languages.record import Language as Language

# In the order of the page's menu. Of two with as many signs in a snippet, the earlier wins.
LANGUAGES = [
    PROSE,
    python.PYTHON,
    *(javascript.JAVASCRIPT, javascript.TYPESCRIPT, javascript.JSX, javascript.TSX),
    go.GO,
    rust.RUST,
    java.JAVA,
    *lexed.LEXED,
]
