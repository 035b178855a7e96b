import gzip
import os
import shlex
import shutil
import string
import subprocess
import sys
from pathlib import Path

import pytest

from esir.errors import EsirError
from esir.ranking.translation import translate
from esir.records import Topic


def python(code):
    return "cmd:" + shlex.join([sys.executable, "-X", "utf8", "-c", f"import sys; {code}"])


UPPER = python("sys.stdout.write(sys.stdin.read().upper())")


def test_translations_are_merged_field_by_field(tmp_path):
    file = tmp_path / "english.tsv"
    file.write_text("2\tfood\n1\tchild survivors\tchildren in hiding\n")
    topics = [Topic("01", "niños", "niños\nescondidos.", "sin usar"), Topic("02", "comida")]
    assert translate(topics, [str(file), UPPER], "TD") == [
        Topic("01", "child survivors NIÑOS", "children in hiding NIÑOS ESCONDIDOS."),
        Topic("02", "food COMIDA"),
    ]


def test_names_that_every_translation_lost_are_kept(tmp_path):
    file = tmp_path / "english.tsv"
    file.write_text("1\tWhen did Lodz's Chana Leatherman leave?\n")
    (topic,) = translate([Topic("1", "¿Cuándo salió Chana Lederman de Łódź, en 1945?")], [str(file)])
    assert topic.title == "When did Lodz's Chana Leatherman leave? Lederman 1945"


def test_an_untranslated_field_is_reported(tmp_path, caplog):
    file = tmp_path / "english.tsv"
    file.write_text("1\tfood\n")
    assert translate([Topic("1", "comida", "pan")], [str(file)]) == [Topic("1", "food", "pan")]
    assert "1 (description)" in caplog.text
    with pytest.raises(EsirError, match="no translation of these topics: 2"):
        translate([Topic("1", "comida"), Topic("2", "pan")], [str(file)])


def test_no_shell_reads_the_topic_or_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (topic,) = translate([Topic("1", "$(touch a); `touch b`")], [f"{UPPER} > c"])
    assert topic.title == "$(TOUCH A); `TOUCH B`"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (python("print('one line')"), "read 2 and wrote 1"),
        (python("sys.exit('no such pair')"), "status 1: no such pair"),
        (python("sys.stdout.buffer.write(bytes([255]))"), "UTF-8"),
        ("cmd:no-such-translator", "cannot be started"),
        ("cmd:'open", "no closing quotation"),
        ("hf:", "hf:MODEL"),
        ("dict:absent.index", "no such file"),
        ("deepl", "not a topic file"),
    ],
)
def test_failures_name_their_cause(spec, message):
    with pytest.raises(EsirError, match=message):
        translate([Topic("1", "uno"), Topic("2", "dos")], [spec])


def dictd(folder, entries):
    """A dictionary as dictfmt lays it out: offsets and lengths are numbers in base 64."""
    digits = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
    index, text = "", b""
    for word, definition in entries:
        entry = f"{word} /ipa/ <n>\n{definition}\n".encode()
        numbers = [digits[number // 64] + digits[number % 64] for number in (len(text), len(entry))]
        index, text = index + "\t".join([word.lower(), *numbers]) + "\n", text + entry
    (folder / "words.index").write_text(index, "utf-8")
    (folder / "words.dict.dz").write_bytes(gzip.compress(text))
    return f"dict:{folder / 'words.index'}"


def test_a_dictionary_takes_the_commonest_senses_and_splits_compounds(tmp_path):
    spec = dictd(
        tmp_path,
        [
            ("die", "the, which"),
            ("Flüchtling", "refugee <n> [pol.]\n   Synonym: {Vertriebener}"),
            ("Lager", "1. bearing (of a shaft)\n2. camp"),
            ("Lager", "camp <n>, depot <n>\n see: {Zelt}"),
        ],
    )
    (topic,) = translate([Topic("1", "die Flüchtlingslagern Salzkotten 1945")], [spec])
    assert topic.title == "refugee camp bearing Salzkotten 1945 Flüchtlingslagern"
    (tmp_path / "words.dict.dz").write_text("not packed")
    with pytest.raises(EsirError, match="damaged"):
        translate([Topic("1", "Lager")], [spec])


@pytest.mark.parametrize(
    ("language", "query", "words"), [("fra", "enfants guerre", {"sons", "war"}), ("ces", "válka", {"war"})]
)
def test_freedict(language, query, words):
    index = Path(f"/usr/share/dictd/freedict-{language}-eng.index")
    if not index.exists():
        pytest.skip(f"dict-freedict-{language}-eng is not installed")
    (topic,) = translate([Topic("1", query)], [f"dict:{index}"])
    assert words <= set(topic.title.split())


def test_apertium_keeps_words_in_their_own_topic():
    if not shutil.which("apertium") or b"spa-eng" not in subprocess.check_output(["apertium", "-l"]):
        pytest.skip("Apertium with apertium-eng-spa is not installed")
    topics = translate([Topic("1", "la casa"), Topic("2", "roja")], ["cmd:apertium -u spa-eng"])
    assert [topic.title.lower() for topic in topics] == ["the house", "red"]


@pytest.mark.skipif(
    "ESIR_TEST_TRANSLATOR" not in os.environ, reason="set ESIR_TEST_TRANSLATOR to a German model"
)
def test_a_hugging_face_model_translates_every_sentence():
    pytest.importorskip("transformers")
    source = Topic("1", "Die Kinder wohnen in Schweden. Der Krieg ist zu Ende.")
    (topic,) = translate([source], [f"hf:{os.environ['ESIR_TEST_TRANSLATOR']}"])
    assert all(word in topic.title for word in ("children", "war"))
