apiVersion: v1
kind: Service
metadata:
  name: atc-intent
spec:
  # Headless: DNS gives every ready pod. Behind one address, a client's connection would stay with one pod.
  clusterIP: None
  selector:
    app.kubernetes.io/name: atc-intent
  ports:
    - name: grpc
      port: 8001
      targetPort: grpc
