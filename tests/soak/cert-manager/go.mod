module app.drey/cert-manager-under-test

go 1.26.0

require github.com/cert-manager/cert-manager v1.21.3
