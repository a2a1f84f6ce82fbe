"""The CronJobs that write forecasts."""
