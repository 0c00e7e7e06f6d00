"""Tag sentences from a few examples, then see how far those examples can be trusted."""

import fstag

SUPPORT = [
    "is it [raining](weather) in [New York](city) [today](date)",
    "any chance of [fog](weather) on [Friday](date)?",
    "forecast for [Nairobi](city) [next week](date)",
    "will [Lima](city) be [sunny](weather)",
    "thanks, that is all",
]

tagger = fstag.load(support=SUPPORT)
for text in ["will it snow in Oslo tomorrow", "How windy does Cape Town get in March?", "never mind"]:
    print(text, [(span["word"], span["entity_group"], round(span["score"], 2)) for span in tagger(text)])
print(tagger.cross_validate())
