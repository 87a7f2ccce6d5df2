package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Get returns the body at a plain HTTP address, and an error unless the status is 200.
func Get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	// The zero Transport uses no proxy.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}

// Metric adds up the series of one name at url that have all the labels, each written as `outcome="patched"`.
func Metric(ctx context.Context, url, name string, labels ...string) (float64, error) {
	text, err := Get(ctx, url)
	if err != nil {
		return 0, err
	}
	return SumMetric(text, name, labels...)
}

// SumMetric is Metric for text that has been fetched already.
func SumMetric(text, name string, labels ...string) (float64, error) {
	var sum float64
	for line := range strings.Lines(text) {
		lacks := func(label string) bool { return !strings.Contains(line, label) }
		if !strings.HasPrefix(line, name+"{") && !strings.HasPrefix(line, name+" ") ||
			slices.ContainsFunc(labels, lacks) {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
		if err != nil {
			return 0, err
		}
		sum += value
	}
	return sum, nil
}
