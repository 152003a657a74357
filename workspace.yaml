load_from:
  - python_module: raquel2_assets.definitions
