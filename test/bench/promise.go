package main

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/yaml"

	"github.com/inlay-k8s/inlay/test/kratix"
)

// reader is a script that gets a Promise rejected.
const reader = "cat " + kratix.StaticFile

func (b *bench) promise(ctx context.Context) error {
	if err := b.cluster(ctx); err != nil {
		return err
	}
	var blobReads atomic.Int64
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if kratix.IsBlobRead(r) {
			blobReads.Add(1)
		}
		store.ServeHTTP(w, r)
	}))
	defer server.Close()

	var image string
	var inflating, first, cached []time.Duration
	var cachedReads int64
	for round := range min(b.rounds, 2) {
		image = fmt.Sprintf("%s/pipeline:v%d", server.Listener.Addr(), round)
		layer, err := b.pushImage(ctx, image, 200e6)
		if err != nil {
			return err
		}
		review, reviewErr := promiseReview(kratix.Promise("cache", "promise.configure", kratix.Using(image)))
		alone, inflateErr := inflate(layer)
		once, firstErr := b.rejection(ctx, review)
		blobReads.Store(0)
		again, err := b.rejection(ctx, review)
		if err := errors.Join(reviewErr, inflateErr, firstErr, err); err != nil {
			return err
		}
		inflating = append(inflating, alone)
		first = append(first, once)
		cached = append(cached, again)
		cachedReads += blobReads.Load()
	}

	promise := kratix.Promise("cache", "promise.configure", kratix.Running(image, reader))
	review, err := promiseReview(kratix.Enlarged(promise, 1.4e6))
	if err != nil {
		return err
	}
	large, err := alternate(2*b.rounds, [][]byte{review}, func(review []byte) (time.Duration, error) {
		return b.rejection(ctx, review)
	})
	if err != nil {
		return err
	}

	b.report.table("Reviews of a Promise", "Work", "Time")
	b.report.line("a Promise of 1.4 MB", duration(median(large[0])))
	b.report.line("a new image of 200 MB, compressed, from a registry on loopback", duration(median(first)))
	b.report.line("only decompressing its layer, from memory", duration(median(inflating)))
	b.report.line(fmt.Sprintf("the same image again, with %d layers read", cachedReads), duration(median(cached)))
	return nil
}

// pushImage makes an image that runs the reader, and returns its layer of at least size bytes.
// That is copies of a real program and then the script, which names the image so that no two layers are alike.
func (b *bench) pushImage(ctx context.Context, image string, size int) ([]byte, error) {
	path, err := b.program(ctx, "./cmd/inlay")
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// Streams of gzip can be joined, so the program is compressed only once.
	var layer []byte
	file := compress(program)
	for i := 0; len(layer) < size; i++ {
		layer = append(append(layer, tarHeader(fmt.Sprintf("bin/program-%d", i), len(program))...), file...)
	}
	script := []byte("#!/bin/sh\n# " + image + "\n" + reader + "\n")
	layer = append(append(layer, tarHeader("bin/pipeline", len(script))...), compress(script)...)

	img, err := mutate.Config(empty.Image, v1.Config{Cmd: []string{"/bin/pipeline"}})
	if err != nil {
		return nil, err
	}
	img, err = mutate.AppendLayers(img, static.NewLayer(layer, types.DockerLayer))
	if err != nil {
		return nil, err
	}
	tag, err := name.NewTag(image)
	if err != nil {
		return nil, err
	}
	return layer, remote.Write(tag, img, remote.WithContext(ctx))
}

func tarHeader(name string, size int) []byte {
	var header bytes.Buffer
	// The header is valid, and a buffer takes every write.
	_ = tar.NewWriter(&header).WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(size)})
	return compress(header.Bytes())
}

// compress pads data to whole blocks of a tar file, and compresses it. Writes to a buffer cannot fail.
func compress(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(append(data, make([]byte, -len(data)&511)...))
	_ = writer.Close()
	return packed.Bytes()
}

func inflate(layer []byte) (time.Duration, error) {
	start := time.Now()
	reader, err := gzip.NewReader(bytes.NewReader(layer))
	if err == nil {
		_, err = io.Copy(io.Discard, reader)
	}
	return time.Since(start), err
}

func promiseReview(promise string) ([]byte, error) {
	object, err := yaml.YAMLToJSON([]byte(promise))
	return fmt.Appendf(nil, `{"request":{"uid":"1","name":"cache","operation":"CREATE","object":%s}}`, object), err
}

// rejection returns how long the guard takes to reject a Promise, on a new connection.
func (b *bench) rejection(ctx context.Context, review []byte) (time.Duration, error) {
	url := b.inlay.URL + "/validate-promises?timeout=30s"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(review))
	if err != nil {
		return 0, err
	}
	start := time.Now()
	response, err := (&http.Transport{TLSClientConfig: b.tls(), DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	var reply admissionv1.AdmissionReview
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return 0, fmt.Errorf("%s: %w", response.Status, err)
	}
	r := reply.Response
	if r == nil || r.Result == nil || !strings.Contains(r.Result.Message, "reads its static dependencies") {
		return 0, fmt.Errorf("want a rejection, got %v", r)
	}
	return time.Since(start), nil
}
