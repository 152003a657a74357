"""The Dagster assets, and the only code that imports Dagster. CONTRIBUTING.md has the map.

[articles ->] source_qa -> paraphrases                                        corpus.py
source_qa -> facts -> aligned_db, null_db                                     facts.py
candidate_queries -> labelled_records -> question_variants -> balanced_splits questions.py
release                                                                       release.py
m_orig, m_ret -> their predictions -> report                                  evaluation.py
"""
