"""Only what a reader recognises is prose. Every "yes" is prose, and no "no" is."""

import re

import pytest

from lacuna.jobs.prose import Prose
from lacuna.languages.detection import detect_language
from lacuna.text.whitespace import normalized

DOCUMENTS = {
    "a.sql": [
        "-- yes\nCOPY notes (id, body) FROM stdin;\n1\tNo no -- no no no\n2\tno's /* no no */\n\\.\n-- yes\n",
        "\\copy notes from stdin\n1\tno -- no no\n\\.\n-- yes\n\\echo no -- no no\n",
        "-- yes\nINSERT INTO t VALUES ('no\\'s\n-- no no\nno');\n-- yes\n",
        "INSERT INTO t VALUES ('no \\'no\n-- no no\nno\\' no'), (\"no \\\" /* no no */\");\n-- yes\n",
        "# no's\nINSERT INTO t VALUES ('no\n-- no no\n'); # no's\n",
        "SELECT 'C:\\' AS a; -- yes\nSELECT 'no'; /* yes */\n",
        "SELECT $a$ no\n-- no no\n$a$, E'no\\' -- no no', q'[no's -- no no]';\n-- yes\n",
        "CREATE FUNCTION f() RETURNS int AS $$\n-- yes\nSELECT 1;\n$$ LANGUAGE sql;\n",
        "CREATE FUNCTION f() RETURNS int AS $$\nreturn no -- no no\n$$ LANGUAGE plpython3u;\n",
        "/*!40101 no no */;\nSELECT /*+ no no */ [no -- no no] FROM t;\n",
        "DELIMITER $$\n-- yes\nSELECT 1$$\n-- yes\nDELIMITER ;\n",
        "-- yes\nINSERT INTO t VALUES ('no\n-- no no\n",
    ],
    "a.c": [
        '#define MSG "no /* No no no. */ no"\n/* yes */\n#define A 1 /* yes */\n',
        '#define MSG(a) puts("no \\\n /* no no */ no") \n#pragma message "no /* no no */"\nint a; // yes\n',
        "#if 0\nno's no\n#endif\n// yes\nchar a = '\"'; /* yes */\n",
        'char *a = "no\n// no no\nno";\n',
        "API(void) f(int a) NO_THROW {\n  FOR_EACH(a, b) { /* yes */ }\n}\n",
    ],
    "a.cpp": ['#define A R"x(no " /* no no */)x"\nint a = 1\'000; // yes\n'],
    "a.m": ['#import <a.h>\n@interface A\n#define MSG @"no /* no no */"\n// yes\n@end\n'],
    "a.cu": ['#define MSG "no // no no"\n// yes\n'],
    "a.py": [
        '# yes\na = "no\n# no no\nno"\n',
        "# yes\na = '''no\n# no no\n",
        "def f(:\n    pass\n\n\ndef g():\n    pass  # yes\n",
        '# %%\n# yes\n# %%\na <- "no\n# no no\nno"\n# %%\n# yes\n',
        "# %%\n%%sql\nSELECT $$\n# no no\n$$\n# %%\n%%R\n# no no\n# %%\n%%time\n# yes\n",
        "# %%\n%%writefile a\n# no no\n# %% [raw]\n# no no\n# %%\n!echo 'no # no no'\n# yes\n",
        'a = """\n# %%\n# no no\n# %%\n"""\n# yes\n',
    ],
    "a.js": ["// yes\na = `no\n// no no\n", "a = <p>\n// no no\n</p>; // yes\n", "a = 'no\n// no no\nno';\n"],
    "a.go": ["package a\n// yes\nvar a = `no\n// no no\n"],
    "a.java": ['// yes\nclass A { String a = "no\n// no no\nno"; }\n'],
    "a.rb": ["# yes\na = <<~A\n# no no\nA\n__END__\n# no no\n", "# yes\na = %q(no\n# no no\n"],
    "a.sh": ["# yes\ncat <<A\n# no no\nA\necho 'no\n# no no'\n", "# yes\necho 'no\n# no no\n", "cat <<A\n# no no\n"],
    "a.R": ['# yes\na <- "no\n# no no\n"\nb <- r"(no "\n# no no\n)"\n# yes\n'],
    "a.swift": ['// yes\nlet a = #"no " // no no"#\nlet b = """\n// no no\n"""\n// yes\n'],
    "script": [
        "#!/usr/bin/perl\n# yes\nprint <<A, <<'no';\n# no no\nA\n# no no\nno\n",
        "#!/usr/bin/perl\n# yes\n__DATA__\n# no no\n",
        "#!/usr/bin/perl\nmy $a = q{\n# no no\n};\n",
    ],
    "a.pl": ["$a = `b`;\n%no = (no, no);\n$b = `c`;\n$c = `d`;\n"],
    "a.hs": ["-- yes\na = [text|\n-- no no\n|]\nb' = 1 -- yes\n"],
    "a.lua": ["-- yes\na = [==[\n-- no no\n]==]\n"],
    "a.yaml": [
        "# yes\na: |\n  # no no\nb: 'no\n  # no no'\nc: no's # yes\nd: no#no no\n",
        "- >-\n  no\n\n  # no no\n# yes\n",
    ],
    "a.toml": ["# yes\na = '''\n# no no\n'''\nb = \"no # no no\"\n"],
    "a.ini": ["; yes\n[a]\nb = no ; no no\nc = no # no no\n"],
    "a.properties": ["# yes\na = no \\\n  # no no\nb = no # no no\n"],
    "a.pyx": ['def f():\n    """Yes."""\n    a = (\n        """no no"""\n    )\n'],
    "a.scss": ["// yes\na { b: url(//no/no no); c: 'no // no no' }\n"],
    "a.xml": ["<!-- yes --><a><![CDATA[ <!-- no no --> ]]></a>\n"],
    "a.tf": ["# yes\na = <<-A1\n  # no no\n  A1\n"],
    "a.ps1": ["# yes\n$a = @'\n# no no\n'@\n"],
    "Makefile": ["# yes\na:\n\techo 'no # no no'\ndefine B\n# no no\nendef\n"],
    "Dockerfile": ['# yes\nCOPY <<EOF /a\n# no no\nEOF\nENV A="no # no no"\n', "COPY <<no /a\n# no no\nno\n"],
    "a.adoc": [
        "[source,python]\n.Yes\n----\nno = 0\n\nfor no in no(3):\n----\n\nYes.\n",
        "== Yes\n no no\n\n.Yes\n no no\n\nYes\n",
        "[plantuml]\nno no\n\n[plantuml]\n--\nno\n\nno\n--\n\n[mermaid]\n\n// no\n[#no]\nno no\n\nYes\n",
        "====\nYes\n\n-----\n----\nno\n-----\n====\n\n[NOTE]\n====\nYes\n====\n[no]\n====\nno\n====\n",
        "* Yes\n+\n[,no]\nno no\n+\nyes\n* yes\n+\n no no\n\nyes:: yes\n\n|===\n|no\n|===\n",
        'Yes +++no\nno+++ pass:q[no \\] no] `no\nno` $$no no$$ (((no, no))) yes++ yes "`yes`" ``no ` no```\' yes.\n',
        "Yes yes\n-------\n\nYes\n\n[source]\n# no no\n\n----\nno\n",
        "// no\n= Yes\nNo No\n:no: no \\\n  no\n\n[source]\nno\ninclude::no[]\nno\n",
    ],
    "a.typ": [
        "#let z = { // no 1) no\n  for no in no(3) { no }\n}\nYes\n",
        '#table([no) no], "no no no") yes\n',
        '#no[no "no] yes #no("no\nno)") yes #no($no)$, no) yes\n',
        '/* no /* no */ no */ yes #no(/* ) */ no, `)`, no) yes $no "$" no #no[$no$] no$ yes\n',
        "#if no [no's \"no] else { no } yes\n#let no = 1; yes #context no.no() yes @no[no]\n",
        "Yes #no(no]\n\nno no\n",
        "Yes `no\n\nno",
    ],
    "a.md": [
        "+++\nno = 'no no'\n+++\nYes\n",
        "{% highlight no %}\nno no\n\nno\n{% endhighlight %}\n\n{% if no %} yes {% endif %} {{ no | no: '}' }}\n",
        "{{< mermaid >}}\nno no\n{{< /mermaid >}}\n\n{{% note %}}\nYes\n{{% /note %}}\n",
        "::: mermaid\nno no\n\nno\n:::\n\n:::tip\n\nYes\n\n:::\n",
        "Yes \\(no no\\)\n\n\\[\nno no\n\\]\n\n\\begin{align}\nno\n\nno\n\\end{align}\n",
        "<div class='mermaid'>\n\nno no\n\n</div>\n\n<Diagram>\n\nno\n\n</Diagram>\n\n"
        "Yes <name> yes </br> yes <br> yes </br>\n",
        "<code>\n\nno no\n\n</code>\n\nYes <span translate='no'>no</span> <pre>no</pre> <script> yes\n",
        "export const no = {\n\n  no: 'no no',\n\n  no no\n}\n\nYes\n",
        "Yes `{% comment %}` yes `{% endcomment %}`\n\n```\n::: no\n```\n\nyes\n\n:::\n",
    ],
    "a.html": [
        "<p>Yes <my-code>no</my-code> <xmp>no</xmp><div class='a mermaid'>no</div><option>no</option><p>yes",
        "<p>{% if no > no %} yes {% endif %}{% comment %}no{% endcomment %}{{ no | no: '}' }}</p>",
    ],
    "a.rst": [":no: no no\n\nYes ``no\nno\n\nYes\nyes::\n   no no\n\nNo::\n   no no\n\nYes\n"],
    "a.tex": [
        "\\tikzstyle{no} = [no, no no=no,\n  no no]\n\nYes\n",
        "Yes \\no{no}\n  {no no} % no\n{no}\n\nyes \\no[no={no},\n no no]{no} yes {\\ttfamily no} {\\em yes}\n",
        "\\begin{code}\nno $ { %\n\\end{code}\nYes \\lstinline{no % no} \\mint{no}|no no| \\path|no no| yes\n",
        "\\MakeShortVerb{\\|}\\begin{document}Yes |no no| \\input no\n\\def\\no#1 no{no}\n\n"
        "\\tikz \\draw no;\\end{document} no",
        "% \\begin{no}\nYes \\iffalse no \\fi yes\\\\ yes\n",
    ],
    "a.org": [
        "#+TITLE: no\n* Yes\n:PROPERTIES:\nno no\n:END:\nYes =no no= ~no~\n#+BEGIN_SRC no\nno\n\n"
        "no\n#+END_SRC\n: no\nyes\n"
    ],
}


@pytest.mark.parametrize(("name", "text"), [(name, text) for name, texts in DOCUMENTS.items() for text in texts])
def test_what_is_not_recognised_is_frozen(name, text):
    text = normalized(text)
    sentences = Prose(text, detect_language(text, name)).all_sentences
    assert [each.text[slice(*word)] for each in sentences for word in each.words] == re.findall("(?i)yes", text)
