from environs import Env

env = Env()

DEBUG = env.bool("DESK_DEBUG", False)
SECRET_KEY = env("DESK_SECRET_KEY", "fake-key-not-real")
ALLOWED_HOSTS = env.list("DESK_HOSTS", ["localhost"])
DATABASES = {"default": env.dj_db_url("DESK_DATABASE", "sqlite://:memory:")}
ROOT_URLCONF = "desk.urls"
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "corsheaders",
    "django_filters",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
]
REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
