"""Redaction, which sees a whole row or document and knows why it replaces each stretch.

A row's parts are read (`readings`), searched (`search`), and what was found is followed through all of them
(`spreading`). `redactor` joins these steps and puts a label or a pseudonym in each place.
"""
