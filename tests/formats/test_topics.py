import pytest

from esir.errors import InputError, UsageError
from esir.formats.topics import query_text, read_topics
from esir.records import Topic

TOPICS = [
    Topic("051", "child survivors, Zürich", "Who took them in?", "Orphans count."),
    Topic("52", "R&D in wartime", "What was built?", "Plans count."),
]
TITLES = [Topic(topic.id, topic.title) for topic in TOPICS]


@pytest.mark.parametrize("name", ["classic.txt", "clef.txt", "track.xml", "table.csv"])
def test_layouts_with_three_fields(samples, name):
    assert read_topics(samples / "topics" / name, "TDN") == TOPICS


@pytest.mark.parametrize("name", ["beir.jsonl", "smart.qry", "plain.tsv"])
def test_layouts_with_titles(samples, name):
    assert read_topics(samples / "topics" / name) == TITLES


@pytest.mark.parametrize(
    "text",
    [
        "# mine\n051 child survivors, Zürich\n\n52  R&D in wartime",
        '051,"child survivors, Zürich"\n52,R&D in wartime\n',
        "My topics\n\nQuery;Topic ID\nchild survivors, Zu\u0308rich;051\nR&D\xa0in wartime;52.0\n;\n",
        '{"051": "child survivors, Zürich", "52": {"title": "R&D in wartime"}}',
    ],
)
def test_topics_as_people_type_them(write, text):
    assert read_topics(write("topics.txt", text)) == TITLES


def test_query_text():
    assert query_text(TOPICS[1], "TN") == "R&D in wartime Plans count."
    with pytest.raises(UsageError, match="unknown topic fields"):
        query_text(TOPICS[1], "TX")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n<top><num>051<desc>Who?</top>", "topics.txt:2: topic 051 has no title; use --topic-fields D"),
        ("1\ta\n1\tb\n", "topics.txt:2: duplicate topic 1"),
        ("1\ta\n2\tb\nthe rest of it\n", "topics.txt:3: expected a topic's id"),
        ("child survivors\t1\n", "has a space"),
        ("child survivors\nwartime\n", "no topics"),
    ],
)
def test_broken_topics_are_named(write, text, message):
    with pytest.raises(InputError, match=message):
        read_topics(write("topics.txt", text))
