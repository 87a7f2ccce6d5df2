package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (b *bench) memory(ctx context.Context) error {
	const namespaces = 10
	deployments := b.podCount / namespaces / podsPerDeployment
	pods := deployments * podsPerDeployment
	var names []string
	for range namespaces {
		namespace, err := b.running(ctx, deployments)
		if err != nil {
			return err
		}
		createSecret := func(i int) error { return b.server.Client.Create(ctx, releaseSecret(namespace, i)) }
		if err := inParallel(ctx, 8, b.secretCount/namespaces, createSecret); err != nil {
			return err
		}
		names = append(names, namespace)
	}
	busy, err := b.namespace(ctx, shopConfig)
	if err != nil {
		return err
	}
	pod, err := b.laterPod(ctx, busy)
	if err != nil {
		return err
	}

	title := fmt.Sprintf("Memory under load, with %d injected pods and %d Secrets", namespaces*pods, b.secretCount)
	b.memoryTable(title)
	measure := func(when string) error {
		for _, namespace := range names {
			err := errors.Join(b.awaitCurrent(ctx, namespace, pods), b.awaitCounted(ctx, namespace, pods))
			if err != nil {
				return err
			}
		}
		_, loadErr := b.load(ctx, b.inlayEndpoint("", pod), 4, 2*b.turn)
		u, err := usageOf(b.inlay.Replicas[0].PID())
		b.memoryLine(when, u)
		return errors.Join(loadErr, err)
	}
	if err := measure("having admitted them"); err != nil {
		return err
	}
	if err := b.restart(ctx); err != nil {
		return err
	}
	if err := measure("after a restart"); err != nil {
		return err
	}
	return b.profile(ctx, "memory", b.inlayEndpoint("", pod))
}

// releaseSecret is like those in which Helm keeps a release's history.
func releaseSecret(namespace string, i int) *corev1.Secret {
	release, version := fmt.Sprintf("release-%d", i/10), fmt.Sprint(i%10)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: "sh.helm.release.v1." + release + ".v" + version,
			Labels: map[string]string{"owner": "helm", "name": release, "version": version, "status": "superseded"},
		},
		Data: map[string][]byte{"release": []byte(strings.Repeat("0123456789abcdef", 256))},
	}
}
