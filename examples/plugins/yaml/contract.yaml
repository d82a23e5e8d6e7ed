# The sample root that pravo's Language contract asks for.
settings:
  state: { path: elsewhere }
  lease: 90s
  plugins:
    toy: { size: 3 }

providers:
  toy:
    source: example/toy
    version: ~> 1.2
    config: { region: north }

resources:
  base:
    type: toy_box
    config:
      name: base
      size: 9007199254740993

  web/reader:
    type: toy_box
    config:
      name: of-${base.id}
      note: ${base.note}

  was-moved:
    type: toy_box
    config: { name: moved }
    depends_on: [base]
    from: webs
    import: box-7
    lifecycle:
      prevent_destroy: true
      create_before_destroy: true
      ignore_changes: [note]

data:
  lookup:
    type: toy_lookup
    config:
      name: ${web/reader.name}

outputs:
  found:
    value: ${lookup.id}
