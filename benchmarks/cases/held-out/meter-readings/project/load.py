"""Load a file of readings, and print each meter's total."""

import sys

import pandas as pd
import sqlalchemy as sa


def load(path, engine):
    pd.read_csv(path).to_sql("readings", engine, index=False, if_exists="append")


def main(path):
    engine = sa.create_engine("sqlite://")
    load(path, engine)
    with engine.connect() as connection:
        for meter, total in connection.execute(sa.text("select meter, sum(kwh) from readings group by meter")):
            print(meter, total)


if __name__ == "__main__":
    main(sys.argv[1])
