"""Documents as text: PDF, Word, mails, HTML and plain text, with one module for each."""
