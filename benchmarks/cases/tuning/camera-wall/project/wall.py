"""Lay the recorder's cameras out in a grid."""

import os

from dotenv import load_dotenv

import recorder


def main():
    load_dotenv("wall.env")
    cameras = recorder.cameras(os.environ["USERNAME"], os.environ["PASSWORD"])
    width = int(os.environ["LAYOUT"].split("x")[0])
    for start in range(0, len(cameras), width):
        print(" | ".join(cameras[start : start + width]))


if __name__ == "__main__":
    main()
