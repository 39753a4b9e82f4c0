"""Sentences, charts and documents. Reads only the results and computes no statistic."""
