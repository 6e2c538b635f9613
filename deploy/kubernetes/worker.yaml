# Kafka holds all that a worker needs to carry on, so there is no persistent volume.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: textseam-worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "6066"
    spec:
      automountServiceAccountToken: false
      # Kubernetes would add variables named TEXTSEAM_..., which is where settings are read from.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: textseam
          args: [worker]
          envFrom:
            - configMapRef:
                name: textseam
          ports:
            - name: http
              containerPort: 6066
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 36
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: kernels, mountPath: /var/cache/textseam}
            - {name: secrets, mountPath: /etc/textseam, readOnly: true}
      volumes:
        - name: scratch
          emptyDir: {}
        - name: kernels
          emptyDir: {}
        - name: secrets
          secret:
            secretName: textseam
            optional: true
            defaultMode: 288 # 0440
---
# Only for Prometheus, which must also see the workers that are not ready.
apiVersion: v1
kind: Service
metadata:
  name: textseam
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: worker
  ports:
    - name: http
      port: 6066
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: textseam-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
