"""Languages that have a lexer here, and no grammar."""

from lacuna.languages.record import Language

_C = r"#\s*(include|define|ifn?def)\b|(static )?(int|void|char|double|size_t) \**\w+\(|.*\b(printf|malloc)\(|typedef "
_RUBY = r"def [\w.?!]+(\(.*\))?$|end$|puts |require ['\"]|.* do \|"
_BASH = r"(echo|sudo|cd|mkdir|grep) \S|(fi|done|esac)$|.*; (then|do)$|export \w+="
_SQL = r"(SELECT|FROM|WHERE|INSERT INTO|CREATE TABLE|GROUP BY|ORDER BY) |select .* from \w+.*;"

LEXED = (
    Language("kotlin", "Kotlin", "kt"),
    Language("c", "C", signs=(_C,)),
    Language("cpp", "C++", signs=(_C, r".*\bstd::|template ?<|using namespace |#include <\w+>")),
    Language("csharp", "C#", "cs"),
    Language("ruby", "Ruby", "rb", comment="#", signs=(_RUBY,)),
    Language("php", signs=(r"<\?php|\$\w+ = .*;$|.*function \w+\(\$",)),
    Language("bash", "Shell", "sh", comment="#", signs=(_BASH,)),
    Language("sql", "SQL", comment="--", signs=(_SQL,)),
    Language("html", "HTML", signs=(r"</?(!DOCTYPE|!doctype|html|head|body|div|span|p|ul|li|a|h\d|script|table)[ >]",)),
    Language("xml", "XML"),
    Language("css", "CSS", signs=(r"[a-z-]+: [^;=]+;$|[.#][\w-]+.*\{$",)),
    Language("json", "JSON", signs=(r'[{\[]?\s*"[^"]+": ',)),
    Language("yaml", "YAML", comment="#", signs=(r"(- )?[a-z_][\w-]*:( \S*[^\s;,.])?$",)),
    Language("make", comment="#", prefers_tabs=True),
    *(Language(name, comment="#") for name in ("perl", "toml", "splus", "julia", "elixir")),
    *(Language(name, comment="--") for name in ("lua", "haskell")),
)
