version: 1

formatters:
  brief:
    format: "%(levelname)-8s %(name)s: %(message)s"
  full:
    format: "%(asctime)s %(process)d %(levelname)s [%(name)s:%(lineno)d] %(message)s"
    datefmt: "%Y-%m-%dT%H:%M:%S%z"
  access:
    format: "%(message)s"

handlers:
  console:
    class: logging.StreamHandler
    level: WARNING
    formatter: full
    stream: ext://sys.stderr
  file:
    class: logging.handlers.RotatingFileHandler
    level: INFO
    formatter: full
    filename: tiles.log
    maxBytes: 52428800
    backupCount: 10
    encoding: utf-8
    delay: true

loggers:
  tiles:
    level: INFO
  tiles.cache:
    level: WARNING
  botocore:
    level: WARNING
  urllib3:
    level: ERROR
  sqlalchemy.engine:
    level: WARNING
    handlers: []
    propagate: true
  gunicorn.error:
    level: INFO
  PIL:
    level: WARNING

root:
  level: INFO
  handlers: [file, console]
