version: 2
project_name: recount
builds:
  - main: ./cmd/recount
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags:
      - -s -w -X github.com/recount-checker/recount/cmd/cli.stampedCommit={{.FullCommit}}
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs]
checksum:
  name_template: checksums.txt
changelog:
  disable: true
