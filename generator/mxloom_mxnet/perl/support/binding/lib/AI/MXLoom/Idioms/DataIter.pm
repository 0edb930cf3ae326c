package AI::MXLoom::Idioms::DataIter;

use v5.26;
use warnings;

use Hash::Util::FieldHash ();

use AI::MXLoom::Error;

Hash::Util::FieldHash::fieldhash my %batch_of;

sub iter_next { my ($self) = @_; return defined( $batch_of{$self} = $self->next ) }
sub getdata   { my ($self) = @_; return _lone_or_all( _current($self)->data ) }
sub getlabel  { my ($self) = @_; return _lone_or_all( _current($self)->label ) }
sub getpad    { my ($self) = @_; return _current($self)->pad }
sub getindex  { my ($self) = @_; return _current($self)->index }

sub _current     { my ($self)   = @_; return $batch_of{$self} // AI::MXLoom::Error->throw( runtime => 'iter_next has given no batch' ) }
sub _lone_or_all { my ($arrays) = @_; return $arrays && @{$arrays} == 1 ? $arrays->[0] : $arrays }

sub _remaining {
    my ($self) = @_;
    my @batches;
    while ( my $batch = $self->next ) {
        push @batches, $batch;
    }
    return @batches;
}

sub list { my ($self) = @_; return [ _remaining($self) ] }

use overload
  '<>'     => sub { wantarray ? _remaining( $_[0] ) : $_[0]->next },
  '@{}'    => \&list,
  fallback => 1;

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::DataIter - reading batches as from a file handle

=head1 OPERATORS

C<< <$iterator> >> gives the next batch, or C<undef> at the end of an epoch. In list context it gives all
that remain, as C<@$iterator> does.

=head1 METHODS

=head2 iter_next, getdata, getlabel, getpad, getindex

The first moves on and says whether there was a batch, and the others give that batch's parts. Several arrays come as an
array reference.

=head2 list

C<@$iterator> as an array reference.

=cut
