// Package certs lets the API server and the webhook server trust each other. It obtains the serving certificate
// (from cert-manager, Inlay's own CA, the user's Secret or a directory), writes its CA and the validating webhooks'
// secret paths into the webhook configurations, and reports on the certificate's health.
//
// The choice between cert-manager and Inlay's own CA is made here and not in the chart. A chart
// cannot remember a choice without lookup, which helm template and Argo CD do not have.
package certs
