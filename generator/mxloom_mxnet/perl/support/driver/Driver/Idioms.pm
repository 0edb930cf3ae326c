package Driver::Idioms;

use v5.26;
use warnings;

use List::Util qw(pairs);

use AI::MXLoom qw(mx);
use Driver::Syntax;

my %FRONTENDS = map { mx->$_ => $_ } qw(nd sym);

# From the arguments and what a call gave in list context, to the result that the spec declares.
our %AS_IN_SPEC = (
    list        => sub { my ( undef, @items ) = @_; \@items },
    pair        => sub { my ( undef, @items ) = @_; \@items },
    hash        => sub { my ( undef, $hash )  = @_; [ map { [ @{$_} ] } pairs %{$hash} ] },
    outputs     => sub { my ( undef, @items ) = @_; @items == 1 ? $items[0] : \@items },
    gradients   => sub { my ( $named, $found ) = @_; ref $named->{variables} eq 'ARRAY' ? $found : [$found] },
    predictions => sub {
        my ( $named, @items ) = @_;
        return @items == 1 && ( $named->{merge_batches} // 1 ) && !$named->{always_output_list} ? $items[0] : \@items;
    },
);

# An override's arguments in the spec's form. Only hybrid_forward has a namespace and named ones.
sub gathered {
    my ( $member, $instance, @arguments ) = @_;
    return ( $instance, @arguments )  if !$member->{variadic};
    return ( $instance, \@arguments ) if !$member->{keywords};
    my $namespace = shift @arguments;
    my @inputs;
    push @inputs, shift @arguments while ref $arguments[0];
    return ( $instance, $namespace, \@inputs, {@arguments} );
}

# Idioms make strings of their own, which are text although they were never decoded.
sub is_bytes { return 0 }

sub plain {
    my ($value) = @_;
    return ref $value || !defined $value ? $value : $FRONTENDS{ my $text = $value } // $value;
}

1;
