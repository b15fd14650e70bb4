# Publishes a tag such as v0.1.0. docs/contributing.md lists the variable and the secrets that it needs.
name: release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
    env:
      IMAGE: ${{ vars.IMAGE }}
    defaults:
      run:
        # A login shell, which has the programs that micromamba installs.
        shell: bash -leo pipefail {0}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # The last release is built from the history.
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: -c conda-forge kubernetes-server=1.34.3 kubernetes-client etcd kustomize kubernetes-helm

      # With CI=true, the tests that need data from outside this repository would fail, not skip.
      - name: Test
        run: |
          RELEASED_BUILD=$(src/build/last-release)
          export RELEASED_BUILD
          mvn -B -ntp compile -Plint
          env -u CI mvn -B -ntp verify -Pupgrade

      - name: Write the files
        run: |
          src/build/release --no-build --output "$RUNNER_TEMP/release" --image "$IMAGE" \
            --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          if [ ! -d "$RUNNER_TEMP/release/addon-zonewarden/$GITHUB_REF_NAME" ]; then
            echo "::error::The tag must be v and the version in pom.xml"
            exit 1
          fi

      - name: Build and try the images
        run: |
          version=${GITHUB_REF_NAME#v}
          docker build -f native/Containerfile.jvm -t "$IMAGE:$version" .
          mvn -B -ntp -DskipTests -Dnative -Dquarkus.native.container-build=true package
          docker build -f native/Containerfile -t "$IMAGE:$version-native" .
          for tag in "$version" "$version-native"; do
            docker run --rm --read-only --tmpfs /tmp "$IMAGE:$tag" demo
          done

      # Before the files, which name them.
      - name: Push the images
        env:
          REGISTRY_USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${IMAGE%%/*}" --username "$REGISTRY_USERNAME" --password-stdin <<<"$REGISTRY_PASSWORD"
          docker push --all-tags "$IMAGE"

      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          find "$RUNNER_TEMP/release" -maxdepth 1 -type f -print0 |
            xargs -0 gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
