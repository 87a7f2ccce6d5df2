// Command tlsclient serves TLS on loopback with the key pair in $CERT and $KEY, and prints what Go's own client
// makes of that server with the container's trusted roots.
package main

import (
	"crypto/tls"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
)

func main() {
	pair, err := tls.X509KeyPair([]byte(os.Getenv("CERT")), []byte(os.Getenv("KEY")))
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	if _, err := http.Get(server.URL); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("the server is trusted")
}
