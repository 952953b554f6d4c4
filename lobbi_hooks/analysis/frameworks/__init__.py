"""What Django, DRF and FastAPI do with the project's classes: their calls and their loops."""

from lobbi_hooks.analysis.frameworks import (
    api_views,
    listings,
    marshmallow,
    responses,
    serializers,
    views,
)
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import Class, Instance, Method, Value
from lobbi_hooks.analysis.program import Site


class WebFrameworks:
    def method(self, frame: Frame, method: Method, arguments: Arguments) -> Value:
        owner, program = method.receiver, frame.machine.program
        assert isinstance(owner, Instance | Class)
        if responses.is_schema(program, owner.symbol):
            return responses.method(frame, owner, method.name, arguments)
        if not isinstance(owner, Instance):
            return None
        if method.name in marshmallow.METHODS and marshmallow.is_schema(program, owner.symbol):
            return marshmallow.method(frame, owner, method.name, arguments)
        if serializers.is_serializer(program, owner.symbol):
            return serializers.method(frame, owner, method.name, arguments)
        if method.name == "__new__" and listings.is_table(program, owner.symbol):
            listings.show_table(frame, owner, arguments)
        if api_views.is_api_view(program, owner.symbol):
            return api_views.method(frame, owner, method.name, arguments)
        return views.method(frame, owner, method.name, arguments)

    def attribute(self, frame: Frame, owner: Instance, name: str, site: Site) -> Value:
        if name == "data" and serializers.is_serializer(frame.machine.program, owner.symbol):
            return serializers.data(frame, owner, site)
        return views.attribute(frame, owner, name, site)
