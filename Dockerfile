FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /sendonce ./cmd/sendonce

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /sendonce /sendonce
USER 65532:65532
ENV SENDONCE_LISTEN=:8080
EXPOSE 8080
ENTRYPOINT ["/sendonce"]
CMD ["serve"]
