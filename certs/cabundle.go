package certs

import (
	"context"
	"crypto/x509"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// webhookConfigurations returns one empty object for each that the chart installs.
func webhookConfigurations() []client.Object {
	return []client.Object{&admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{}}
}

func clientConfigs(configuration client.Object) (configs []*admissionv1.WebhookClientConfig) {
	switch c := configuration.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range c.Webhooks {
			configs = append(configs, &c.Webhooks[i].ClientConfig)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		for i := range c.Webhooks {
			configs = append(configs, &c.Webhooks[i].ClientConfig)
		}
	}
	return configs
}

// parseCABundle returns the roots of a webhook. A bundle that cannot be read trusts nothing.
func parseCABundle(config *admissionv1.WebhookClientConfig) []*x509.Certificate {
	roots, _ := certutil.ParseCertsPEM(config.CABundle)
	return roots
}

// injectCABundle adds roots to the caBundle of every webhook. Other roots stay unless prune is set,
// because another replica may still be serving under one of them.
func (in installation) injectCABundle(ctx context.Context, roots []*x509.Certificate, prune bool) error {
	for _, configuration := range webhookConfigurations() {
		// One may be absent: its job is switched off, or it was deleted in an emergency.
		err := in.client.Get(ctx, client.ObjectKey{Name: installName}, configuration)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		before := configuration.DeepCopyObject().(client.Object)
		for _, config := range clientConfigs(configuration) {
			config.CABundle, err = certutil.EncodeCertificates(mergeRoots(parseCABundle(config), roots, prune)...)
			if err != nil {
				return err
			}
		}
		if err := in.patchIfChanged(ctx, before, configuration); err != nil {
			return err
		}
	}
	return nil
}

// patchIfChanged sends only the fields that differ, which leaves every other field to Helm.
func (in installation) patchIfChanged(ctx context.Context, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	return in.client.Patch(ctx, after, client.StrategicMergeFrom(before, client.MergeFromWithOptimisticLock{}))
}

func mergeRoots(trusted, roots []*x509.Certificate, prune bool) []*x509.Certificate {
	if prune {
		return roots
	}
	for _, root := range roots {
		if !slices.ContainsFunc(trusted, root.Equal) {
			trusted = append(trusted, root)
		}
	}
	return trusted
}
