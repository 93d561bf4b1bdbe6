description: Synthetic greetings
prompts:
  - {label: plain, raw: 'Hello, {{name}}.'}
  - {label: formal, raw: 'Dear {{name}}, good day.'}
providers:
  - id: echo
tests:
  - description: greets by name
    vars: {name: Reader}
    assert:
      - {type: contains, value: Reader}
      - {type: starts-with, value: Hello, weight: 3}
  - vars: {name: Writer}
    assert:
      - type: assert-set
        assert:
          - {type: icontains, value: writer, metric: Names the person}
          - {type: not-contains, value: Dear}
  - description: nothing is checked
    vars: {name: Nobody}
