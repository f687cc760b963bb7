"""What Docker and Kubernetes share: a trial is a shell script, sent to a container's standard input.

So its values are on no command line and in no client's environment, and it ends when the connection does.
"""
