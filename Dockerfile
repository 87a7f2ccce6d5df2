# A plain build compiles from source. With BINARIES=prebuilt, as in make image,
# it takes bin/linux instead and pulls nothing.
ARG BINARIES=source

FROM --platform=$BUILDPLATFORM golang:1.26 AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/inlay-k8s/inlay/internal/cli.version=$VERSION" -o /out/ ./cmd/... \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt

FROM scratch AS prebuilt
COPY bin/linux/ /out/

FROM ${BINARIES} AS binaries

FROM scratch
COPY --from=binaries /out/ /
USER 65532:65532
ENTRYPOINT ["/inlay"]
