"""Every language that has a record. Any other that Pygments knows gets the record's defaults."""

from lacuna.languages import c, csharp, go, java, javascript, kotlin, lexed, php, python, ruby, rust, shell, sql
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
    *(kotlin.KOTLIN, c.C, c.CPP, csharp.CSHARP, ruby.RUBY, php.PHP, shell.SHELL, sql.SQL),
    *lexed.LEXED,
]
