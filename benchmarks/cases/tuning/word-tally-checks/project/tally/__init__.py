import re
from collections import Counter


def count(text):
    return Counter(re.findall(r"[a-z']+", text.lower()))


def commonest(texts, limit):
    total = Counter()
    for text in texts:
        total += count(text)
    return [word for word, _ in total.most_common(limit)]
