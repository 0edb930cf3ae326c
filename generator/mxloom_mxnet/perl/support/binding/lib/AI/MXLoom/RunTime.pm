package AI::MXLoom::RunTime;

use v5.26;
use warnings;

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Call;

sub Features {
    state $only = bless { features => AI::MXLoom::Internal::Call::function( 'base.features', undef ) }, __PACKAGE__;
    return $only;
}

sub features { my ($self) = @_; return $self->{features} }

sub is_enabled {
    my ( $self, $name ) = @_;
    return $self->{features}{ uc $name }
      // AI::MXLoom::Error->throw( value => "there is no feature '$name', only " . join q{, }, keys %{ $self->{features} } );
}

1;

__END__

=head1 NAME

AI::MXLoom::RunTime - the optional features that this installation has

=head1 SYNOPSIS

    my $has_gpu = mx->runtime->Features->is_enabled('CUDA');

=head1 METHODS

=head2 Features

The one object of this class.

=head2 features

A hash reference with 1 or 0 for each of MXNet's build options.

=head2 is_enabled

One of those flags. An unknown name is an error.

=cut
