"""Runs SQL on deltaddl and on Delta for Spark, and compares what they did."""
