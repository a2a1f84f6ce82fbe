"""Messages that kafka-python lacks, in the form that its codec reads."""
