from django.urls import path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.decorators import api_view
from rest_framework.response import Response


@api_view(["GET"])
def labels(request):
    return Response(["positive", "neutral", "negative"])


urlpatterns = [path("labels/", labels), path("schema/", SpectacularAPIView.as_view())]
