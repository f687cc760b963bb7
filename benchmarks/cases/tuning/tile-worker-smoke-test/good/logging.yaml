version: 1
disable_existing_loggers: false

formatters:
  brief:
    format: "%(levelname)s %(message)s"
  full:
    format: "%(asctime)s %(levelname)s %(name)s %(message)s"
    datefmt: "%H:%M:%S"

handlers:
  console:
    class: logging.StreamHandler
    level: DEBUG
    formatter: brief
    stream: ext://sys.stdout
  file:
    class: logging.handlers.RotatingFileHandler
    level: DEBUG
    formatter: full
    filename: tiles.log
    maxBytes: 1048576
    backupCount: 2

loggers:
  tiles:
    level: DEBUG
  tiles.cache:
    level: DEBUG
  botocore:
    level: INFO
  urllib3:
    level: INFO
  sqlalchemy.engine:
    level: INFO
    handlers: [console]
    propagate: false
  asyncio:
    level: DEBUG

root:
  level: DEBUG
  handlers: [console, file]
