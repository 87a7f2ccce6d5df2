package certs

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// syncPaths gives each validating webhook that has no path a random one, such as /validate-configs/TOKEN for
// configs.inlay.dev, and remembers all their paths.
//
// The path is the only secret that an API server sends to a webhook without being set up to. Without one, any pod
// could submit a made-up config in an administrator's name, and learn from the findings what a Secret holds.
func (r *reconciler) syncPaths(ctx context.Context) error {
	var configuration admissionv1.ValidatingWebhookConfiguration
	err := r.client.Get(ctx, client.ObjectKey{Name: installName}, &configuration)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	before := configuration.DeepCopy()
	var paths []string
	for _, webhook := range configuration.Webhooks {
		service := webhook.ClientConfig.Service
		if service == nil {
			continue
		}
		if service.Path == nil {
			subject, _, _ := strings.Cut(webhook.Name, ".")
			service.Path = new("/validate-" + subject + "/" + strings.ToLower(rand.Text()))
		}
		paths = append(paths, *service.Path)
	}
	if err := r.patchIfChanged(ctx, before, &configuration); err != nil {
		return fmt.Errorf("writing the webhooks' paths: %w", err)
	}
	r.paths.Store(&paths)
	return nil
}

func (r *reconciler) AllowsPath(path string) bool {
	paths := r.paths.Load()
	return paths != nil && slices.ContainsFunc(*paths, func(allowed string) bool {
		return subtle.ConstantTimeCompare([]byte(allowed), []byte(path)) == 1
	})
}
