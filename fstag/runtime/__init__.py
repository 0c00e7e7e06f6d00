"""Serving a checkpoint, with neither torch nor transformers.

A span takes five stages over NumPy arrays, one module each:

    score      a text's words and the fitted support give emissions
    constrain  the support's own texts, patterns and known values change them
    weigh      the CRF gives each likely span its probability
    select     types are taken into account, and the likeliest spans that do not overlap are kept
    finish     they get their values and records, in `fstag.jobs.records`
"""
