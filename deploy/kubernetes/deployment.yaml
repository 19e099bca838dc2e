apiVersion: apps/v1
kind: Deployment
metadata:
  name: atc-intent
spec:
  # No `replicas`: each apply would undo the autoscaler's work.
  selector:
    matchLabels:
      app.kubernetes.io/name: atc-intent
  strategy:
    type: RollingUpdate
    rollingUpdate:
      # Needs one spare GPU.
      maxSurge: 1
      maxUnavailable: 0
  # Longer than DNS caches an answer, so that the clients of a stopping pod find its successor.
  minReadySeconds: 45
  # Longer than the pull of the image and the startup probe together.
  progressDeadlineSeconds: 2400
  template:
    metadata:
      labels:
        app.kubernetes.io/name: atc-intent
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8002"
        prometheus.io/path: /metrics
    spec:
      automountServiceAccountToken: false
      # The pod's pause process then reaps the backends of a Triton that has died.
      shareProcessNamespace: true
      # Requests in flight get 20 s, and Triton 3 s more.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: atc-intent
      containers:
        - name: atc-intent
          image: atc-intent
          # Not `command`, which would skip NVIDIA's entry point.
          args:
            - atc-intent
            - serve
            - --device=cuda
            - --release=/release
            - --host=0.0.0.0
            - --monitor-host=0.0.0.0
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --tls-client-ca=/tls/ca.crt
          env:
            # CUDA keeps a cache there.
            - name: HOME
              value: /tmp
          ports:
            - name: grpc
              containerPort: 8001
            - name: metrics
              containerPort: 8002
            - name: health
              containerPort: 8003
          # 20 minutes to build and check the plans.
          startupProbe:
            httpGet:
              path: /ready
              port: health
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 240
          readinessProbe:
            httpGet:
              path: /ready
              port: health
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          # Watches the supervisor, which restarts Triton by itself.
          livenessProbe:
            httpGet:
              path: /live
              port: health
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          resources:
            requests:
              cpu: "2"
              memory: 8Gi
            limits:
              memory: 8Gi
              nvidia.com/gpu: 1
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /tls
              readOnly: true
            - name: repository
              mountPath: /data
            - name: plans
              mountPath: /cache
            - name: scratch
              mountPath: /tmp
            - name: shared-memory
              mountPath: /dev/shm
      volumes:
        - name: tls
          secret:
            secretName: atc-intent-tls
            # 0440
            defaultMode: 288
        # Empty in each new pod, so that --release decides what it serves.
        - name: repository
          emptyDir: {}
        - name: plans
          emptyDir: {}
        - name: scratch
          emptyDir: {}
        # The Python backend passes tensors through it.
        - name: shared-memory
          emptyDir:
            medium: Memory
            sizeLimit: 1Gi
