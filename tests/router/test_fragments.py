import pytest

from wardkeep.router.fragments import fragments_of

SOURCES = {
    "a.py": "class Pool:\n    def retry_later(self):\n        local = 1\n",
    "a.js": "class Pool {\n  retry_later() {\n    const local = 1\n  }\n}\n",
    "a.ts": "interface Pool {}\nexport function retry_later(): void {\n  const local = 1\n}\n",
    "a.go": "package a\ntype Pool struct{}\nfunc (p Pool) retry_later() {\n\tvar local = 1\n}\n",
    "a.rs": "struct Pool;\nimpl Pool {\n    fn retry_later() {\n        let local = 1;\n    }\n}\n",
    "a.java": "class Pool {\n  void retry_later() {\n    int local = 1;\n  }\n}\n",
    "a.c": "typedef int Pool;\nvoid retry_later(void) {\n  int local = 1;\n}\n",
}


@pytest.mark.parametrize("path", SOURCES)
def test_a_fragment_knows_what_it_defines_and_not_its_local_variables(path):
    [fragment] = fragments_of(path, SOURCES[path])
    assert fragment.symbols.split() == ["Pool", "retry_later"]


def test_a_file_is_cut_before_its_definitions_with_their_comments_and_loses_nothing():
    text = "".join(f"# Step {number}.\ndef step_{number}():\n" + "    work()\n" * 50 for number in range(4))
    fragments = list(fragments_of("a.py", text))
    assert [fragment.text[:9] for fragment in fragments] == [f"# Step {number}." for number in range(4)]
    assert "".join(fragment.text for fragment in fragments) == text
