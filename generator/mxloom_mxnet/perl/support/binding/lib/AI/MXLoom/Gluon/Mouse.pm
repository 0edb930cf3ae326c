package AI::MXLoom::Gluon::Mouse;

use v5.26;
use warnings;

use Mouse  ();
use Symbol ();

use AI::MXLoom ();

sub import {
    my $caller = caller;
    Mouse->import( { into => $caller } );
    no warnings 'redefine';
    *{ Symbol::qualify_to_ref( 'extends', $caller ) } = \&extends;
    return;
}

sub unimport { @_ = ('Mouse'); goto &{ Mouse->can('unimport') } }

# The package that is the base of losses in AI::MXNet is their namespace here.
sub extends {
    my @parents = @_;
    Mouse::Meta::Class->initialize( scalar caller )->superclasses( map { s/\A(AI::MXLoom::Gluon::Loss)\z/${1}::LossBlock/r } @parents );
    return;
}

1;

__END__

=head1 NAME

AI::MXLoom::Gluon::Mouse - Mouse, for a block of your own

=head1 SYNOPSIS

    package Net;
    use AI::MXLoom::Gluon::Mouse;
    use AI::MXLoom::Gluon::NN qw(nn);
    extends 'AI::MXLoom::Gluon::Block';

    has units => ( is => 'ro', default => 2 );

    sub BUILD {
        my ($self) = @_;
        $self->name_scope( sub { $self->dense( nn->Dense( $self->units ) ) } );
    }

    sub forward { my ( $self, $x ) = @_; return $self->dense->($x) }

=head1 DESCRIPTION

Exports what Mouse does. C<new> takes the class's attributes along with the base class's arguments, and the
block is ready by the time that C<BUILD> runs. See L<AI::MXLoom::Idioms::Block> for the accessors.

A method C<python_constructor_arguments> lists the attributes that C<new> takes by position. An attribute with
the name of one of the base class's arguments stands for that argument.

=cut
