FROM python:3.11-slim
WORKDIR /tagger
COPY requirements.txt fstag-0.1.0-py3-none-any.whl ./
RUN pip install --no-cache-dir -r requirements.txt
COPY --chown=nobody . .
USER nobody
EXPOSE 8000
CMD ["fstag", "serve", "--model", "/tagger", "--host", "0.0.0.0"]
