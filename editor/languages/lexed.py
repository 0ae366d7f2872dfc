"""Languages that have a lexer here, and no grammar."""

from lacuna.languages.record import Language

LEXED = (
    Language("html", "HTML", signs=(r"</?(!DOCTYPE|!doctype|html|head|body|div|span|p|ul|li|a|h\d|script|table)[ >]",)),
    Language("xml", "XML"),
    Language("css", "CSS", signs=(r"[a-z-]+: [^;=]+;$|[.#][\w-]+.*\{$",)),
    Language("json", "JSON", is_data=True, signs=(r'[{\[]?\s*"[^"]+": ',)),
    Language("yaml", "YAML", comment="#", signs=(r"(- )?[a-z_][\w-]*:( \S*[^\s;,.])?$",)),
    Language("make", comment="#", prefers_tabs=True),
    *(Language(name, comment="#") for name in ("perl", "toml", "splus", "julia", "elixir")),
    *(Language(name, comment="--") for name in ("lua", "haskell")),
)
