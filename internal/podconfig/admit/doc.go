// Package admit answers for a new pod.
//
// The first pod of a template is checked against the API server, so that it sees every write made before it.
// Its later pods are answered from watched state, with no API call. A pod with no owner is always a first pod.
package admit
