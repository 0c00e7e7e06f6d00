"""Presidio's side of `benchmarks.redaction`, run by the Python of an environment that has it and en_core_web_lg.

Reads a JSON list of texts from stdin, and writes the start, end and type of all that Presidio finds in each.
"""

import json
import sys

import tldextract
from presidio_analyzer import AnalyzerEngine


def main() -> None:
    # Its e-mail recogniser would otherwise download a list of domain suffixes.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())
    analyzer = AnalyzerEngine()
    results = [analyzer.analyze(text, "en") for text in json.load(sys.stdin)]
    json.dump([[(one.start, one.end, one.entity_type) for one in found] for found in results], sys.stdout)


if __name__ == "__main__":
    main()
