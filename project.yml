title: "Aggregate crowd coreference labels"
description: >
  Merges a crowd's coreference labels into chains, scores them against gold, and writes a report.
  The sample in `assets/sample` has model-labelled gold and a simulated crowd. To use your own
  files: `spacy project run all . --vars.crowd FILE --vars.gold FILE --vars.method mpa`.

vars:
  crowd: "assets/sample/crowd.jsonl"
  gold: "assets/sample/gold.jsonl"
  method: "entity"
  # "none" downloads nothing. The paper's autoencoder uses google-bert/bert-base-uncased.
  encoder: "none"
  lang: "en"
  seed: 0
  # For the workflow `resolved`. "english" downloads FacebookAI/roberta-base on first use.
  resolver: "english"
  # For `train-english`: a folder with gum.jsonl and litbank.jsonl; see docs/resolver.md.
  resolver_data: "assets/training"
  # For the workflow `paper`: any folder of Phrase Detectives MAS-XML files.
  masxml: "assets/phrase-detectives"
  paper_encoder: "google-bert/bert-base-uncased"

directories: ["assets", "configs", "corpus", "training", "results"]

assets:
  - dest: "assets/sample/crowd.jsonl"
    description: "A simulated crowd"
  - dest: "assets/sample/gold.jsonl"
    description: "Twelve model-written topics with model-labelled gold"
  - dest: "assets/phrase-detectives"
    description: "The public Phrase Detectives sample (Chamberlain, Poesio and Kruschwitz 2016)"
    extra: true
    git:
      repo: "https://github.com/juntaoy/dali-preprocessing-pipeline"
      branch: "master"
      path: "Sample Output/Masxml"

workflows:
  all:
    - prepare
    - train
    - infer
    - score
    - report
  resolved:
    - prepare
    - resolve
    - combine
    - score
  paper:
    - tables

commands:
  - name: prepare
    help: "Check the crowd's labels and the gold, and convert them to JSONL"
    script:
      - 'python -m spacy_crowdcoref convert "${vars.crowd}" --output corpus/crowd.jsonl'
      - 'python -m spacy_crowdcoref convert "${vars.gold}" --output corpus/gold.jsonl'
    outputs: ["corpus/crowd.jsonl", "corpus/gold.jsonl"]
    # Always run, as its inputs are variables. Later steps are skipped if the corpus is unchanged.
    no_skip: true

  - name: train
    help: "Learn who is reliable, from the crowd's labels alone"
    script:
      - >-
        python -m spacy train configs/aggregator.cfg --output training
        --paths.train corpus/crowd.jsonl --paths.dev corpus/crowd.jsonl
        --paths.gold corpus/gold.jsonl --nlp.lang ${vars.lang} --system.seed ${vars.seed}
        --components.crowdcoref_aggregator.method ${vars.method}
        --components.crowdcoref_aggregator.encoder "${vars.encoder}"
    deps: ["configs/aggregator.cfg", "corpus/crowd.jsonl", "corpus/gold.jsonl"]
    outputs: ["training/model-last"]

  - name: infer
    help: "Infer the chains with the trained pipeline"
    script:
      - >-
        python -m spacy_crowdcoref aggregate corpus/crowd.jsonl
        --model training/model-last --output results/chains.jsonl
    deps: ["corpus/crowd.jsonl", "training/model-last"]
    outputs: ["results/chains.jsonl"]

  - name: resolve
    help: "Add a resolver's reading of the text to the crowd's labels"
    script:
      - >-
        python -m spacy_crowdcoref resolve corpus/crowd.jsonl
        --resolver "${vars.resolver}" --output corpus/resolved.jsonl
    deps: ["corpus/crowd.jsonl"]
    outputs: ["corpus/resolved.jsonl"]
    # The resolver's own files may have changed. Topics that it has read are in its cache.
    no_skip: true

  - name: combine
    help: "Infer the chains from the crowd's labels and the reading"
    script:
      - "python -m spacy_crowdcoref aggregate corpus/resolved.jsonl --output results/chains.jsonl"
    deps: ["corpus/resolved.jsonl"]
    outputs: ["results/chains.jsonl"]

  - name: score
    help: "Score the chains against gold"
    script:
      - >-
        python -m spacy_crowdcoref score corpus/gold.jsonl results/chains.jsonl
        --mentions key --singletons drop
    deps: ["corpus/gold.jsonl", "results/chains.jsonl"]
    no_skip: true

  - name: report
    help: "Explain the crowd and the consensus in results/report.html"
    script:
      - >-
        python -m spacy_crowdcoref report corpus/crowd.jsonl --model training/model-last
        --gold corpus/gold.jsonl --output results/report.html
    deps: ["corpus/crowd.jsonl", "corpus/gold.jsonl", "training/model-last"]
    outputs: ["results/report.html"]

  - name: train-english
    help: "Train the resolver that ships in spacy_crowdcoref/resolver/english"
    script:
      - 'python scripts/train_english.py "${vars.resolver_data}" --output training/english'
    outputs: ["training/english"]
    no_skip: true

  - name: tables
    help: "Print Tables 3 and 5 of Li, Takamura and Ananiadou (2020) for a folder of MAS-XML"
    script:
      - 'python benchmarks/paper_tables.py "${vars.masxml}" --encoder "${vars.paper_encoder}"'
    no_skip: true
