import json

import boto3


class Archive:
    def __init__(self, bucket):
        self.bucket = bucket
        self.client = boto3.client("s3")

    def store(self, invoice):
        key = f"{invoice['year']}/{invoice['number']}.json"
        self.client.put_object(Bucket=self.bucket, Key=key, Body=json.dumps(invoice))
        return key

    def load(self, key):
        return json.load(self.client.get_object(Bucket=self.bucket, Key=key)["Body"])
