from textwrap import dedent

import pytest
from linking import linked

from lobbi_hooks.analysis.schema.model import Shape, Strategy
from lobbi_hooks.analysis.schema.schema import Schema

HEAD = """
import enum
from functools import partial
from typing import Annotated
import sqlalchemy as sa
from sqlalchemy import ForeignKey, Integer, orm
from sqlalchemy.orm import Mapped, declared_attr, mapped_column, relationship

Base = orm.declarative_base()
Column = partial(sa.Column, nullable=False)

class Port(Base):
    __tablename__ = "ports"
    id = Column(Integer, primary_key=True)
"""


def schema_of(project, code):
    schema = linked(project, {"sea.py": HEAD + dedent(code)}).once(Schema)
    return schema, {one.name: one for one in schema.models}


def ship(*lines):
    return "class Ship(Base):\n    " + "\n    ".join(("id = Column(primary_key=True)", *lines))


KEY = "port_id = Column(ForeignKey('ports.id'))"


@pytest.mark.parametrize(
    ("lines", "shape", "strategy"),
    [
        ((KEY, "it = relationship('Port')"), Shape.ONE, Strategy.LAZY),
        ((KEY, "it = relationship(lambda: Port, lazy='joined')"), Shape.ONE, Strategy.EAGER),
        (("it = relationship(Port)",), Shape.MANY, Strategy.LAZY),
        (("it = relationship(Port, uselist=False, lazy='raise')",), Shape.ONE, Strategy.EAGER),
        ((KEY, "it = relationship(Port, secondary='calls')"), Shape.MANY, Strategy.LAZY),
        (("it: Mapped['Port | None'] = relationship()",), Shape.ONE, Strategy.LAZY),
        (("it: orm.WriteOnlyMapped[Port] = relationship()",), Shape.MANY, Strategy.DYNAMIC),
    ],
)
def test_relations(project, lines, shape, strategy):
    _, models = schema_of(project, ship(*lines))
    field = models["Ship"].fields["it"]
    assert (field.target, field.shape, field.strategy) == (models["Port"], shape, strategy)


@pytest.mark.parametrize(
    ("line", "is_indexed"),
    [
        ("flag = Column(sa.String)", False),
        ("flag = Column(ForeignKey('ports.id'))", False),
        ("other = Column('FLAG', sa.String, index=True)", True),
        ("flag: Mapped[Annotated[str, mapped_column(unique=True)]]", True),
        ("__table_args__ = (sa.UniqueConstraint('id', 'flag'), {})", False),
        ("__table_args__ = (sa.Index('i', sa.text('flag'), 'id'),)", True),
        ("__table_args__ = (sa.Index('i', sa.text('flag DESC')),)", True),
        ("__table_args__ = made_elsewhere()", True),
    ],
)
def test_indexes(project, line, is_indexed):
    schema, _ = schema_of(project, ship(line))
    assert schema.indexes.serves("ship", "flag") == is_indexed


def test_mixins_give_their_columns_to_each_table_and_have_none(project):
    _, models = schema_of(
        project,
        """
        class Named:
            @declared_attr
            def __tablename__(cls):
                return cls.__name__.lower()
        class Moored(Named):
            @declared_attr
            def port_id(cls):
                return Column(ForeignKey(Port.id))
        class TugBoat(Moored, Base): ...
        class Barge(Moored, Base): ...
        """,
    )
    assert list(models) == ["Port", "TugBoat", "Barge"]
    key = models["TugBoat"].fields["port_id"]
    assert (key.table, key.references) == ("tugboat", "ports")


def test_a_child_shares_its_parents_table_unless_it_names_one(project):
    code = """
        class Marina(Port):
            berths = Column(Integer)
        class Dock(Port):
            __tablename__ = "docks"
            cranes = Column(Integer)
    """
    _, models = schema_of(project, code)
    assert models["Marina"].fields["berths"].table == "ports"
    assert [one.table for one in models["Dock"].fields.values()] == ["ports", "docks"]
