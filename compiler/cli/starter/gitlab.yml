# Checks every specification on several machines, and shows the results on the merge request.
default:
  image: rust:1.95

# The commit is fixed, so that verdicts and warnings change only when your files do.
variables:
  AGENTC_GIT: '@ADDRESS@'

agentc-install:
  stage: build
  script:
    - cargo install --locked --git "${AGENTC_GIT:?write the address of agentc in this workflow}" --rev @COMMIT@ --root .agentc agentc
  artifacts:
    paths: [.agentc/bin]

agentc-shard:
  stage: test
  needs: [agentc-install]
  parallel: @SHARDS@
  cache:
    key: agentc-$CI_NODE_INDEX
    paths: [.agentc/cache]
  script:
    - .agentc/bin/agentc check . --timeout 3000 --cache .agentc/cache --shard "${CI_NODE_INDEX:-1}/$CI_NODE_TOTAL" > ".agentc/shard-$CI_NODE_INDEX.json"
  artifacts:
    paths: [.agentc/shard-*.json]

agentc-merge:
  stage: test
  needs: [agentc-install, agentc-shard]
  script:
    - .agentc/bin/agentc merge .agentc/shard-*.json --deny-warnings=all --report report.html --format junit > junit.xml
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
