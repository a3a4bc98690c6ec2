import random

import jiwer
import pinna
import pytest
from common import write_rows


def garbled(words, rate, vocabulary, chance):
    heard = []
    for word in words:
        heard += (
            chance.choices(vocabulary, k=chance.randrange(3)) if chance.random() < rate else [word]
        )
    return heard


# Small vocabularies make many ties, and the long texts are aligned in halves.
@pytest.mark.parametrize(
    "rows, length, rate", [(400, 12, 0.5), (60, 200, 0.3), (3, 5000, 0.4), (2, 9000, 0.02)]
)
def test_counts_agree_with_jiwers(tmp_path, rows, length, rate):
    chance = random.Random(length)
    vocabulary = ["a", "b", "ab", "é", "the", "日本"]
    said = [chance.choices(vocabulary, k=chance.randint(length // 2, length)) for _ in range(rows)]
    heard = [" ".join(garbled(words, rate, vocabulary, chance)) for words in said]
    said = [" ".join(words) for words in said]
    files = [
        write_rows(tmp_path / name, [{"id": i, "text": text} for i, text in enumerate(texts)])
        for name, texts in [("heard.jsonl", heard), ("said.jsonl", said)]
    ]
    scores = pinna.evaluate(*files, normalizer="none")
    words, characters = jiwer.process_words(said, heard), jiwer.process_characters(said, heard)
    for ours, theirs in [(scores["words"], words), (scores["characters"], characters)]:
        for kind in ["substitutions", "deletions", "insertions"]:
            assert ours[kind] == getattr(theirs, kind)
    assert (scores["wer"], scores["cer"]) == pytest.approx((words.wer, characters.cer))
