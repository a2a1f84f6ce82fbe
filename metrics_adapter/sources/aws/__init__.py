"""SQS, Kinesis and CloudWatch."""
