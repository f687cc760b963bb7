import logging.config
from pathlib import Path

import worker
import yaml

logging.config.dictConfig(yaml.safe_load(Path("logging.yaml").read_text()))
logging.getLogger("tiles").info("Starting")
assert worker.render([(1, 0, 1), (1, 5, 0)]) == ["1/0/1.png"]
logging.shutdown()
assert "1/5/0" in Path("tiles.log").read_text(), "the bad tile was not reported"
